// A dive into the Mandelbrot set. Neighbours leave the loop far apart: look at the loop mask.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float zoom = exp(-4.0 - 3.0 * cos(0.15 * iTime));
    vec2 c = vec2(-0.7453, 0.1127) + zoom * p;

    vec2 z = vec2(0.0);
    float turns = 0.0;
    while (turns < 400.0 && dot(z, z) < 256.0) {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        turns++;
    }

    vec3 colour = vec3(0.02, 0.01, 0.05);
    if (turns < 400.0) {
        float smoothTurns = turns - log2(log2(dot(z, z)));
        colour = 0.5 + 0.5 * cos(0.75 * sqrt(smoothTurns) + vec3(4.6, 5.2, 5.9));
    }
    fragColor = vec4(colour, 1.0);
}

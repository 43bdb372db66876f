// Ridges fading into the haze. Each is a graph of a sum of sines, painted from back to front.

float ridge(float x, float seed) {
    float height = 0.0, size = 1.0;
    for (int octave = 0; octave < 5; octave++) {
        height += size * (0.6 - abs(sin(x + seed)));
        x *= 2.13;
        seed *= 1.7;
        size *= 0.42;
    }
    return height;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float pixel = 1.0 / iResolution.y;
    float fromSun = length(p - vec2(0.28, 0.17));

    vec3 haze = vec3(1.0, 0.62, 0.42);
    vec3 colour = mix(haze, vec3(0.28, 0.25, 0.52), smoothstep(0.0, 0.65, p.y));
    colour += vec3(0.5, 0.3, 0.1) * exp(-5.0 * fromSun);
    colour = mix(vec3(1.0, 0.97, 0.82), colour, smoothstep(0.085, 0.085 + 2.0 * pixel, fromSun));

    for (int layer = 0; layer < 6; layer++) {
        float near = float(layer) / 5.0;
        float x = p.x * (3.2 - 1.8 * near) + iTime * (0.02 + 0.2 * near * near);
        float top = 0.06 - 0.42 * near + (0.06 + 0.05 * near) * ridge(x, 1.0 + 9.0 * near);
        vec3 rock = mix(vec3(0.82, 0.42, 0.45), vec3(0.07, 0.05, 0.18), pow(near, 0.7));
        rock = mix(rock, haze * 0.9, (1.0 - near) * smoothstep(0.0, 0.35, top - p.y));
        colour = mix(rock, colour, smoothstep(-pixel, pixel, p.y - top));
    }
    fragColor = vec4(colour, 1.0);
}

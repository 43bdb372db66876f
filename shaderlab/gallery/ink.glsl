// Marbled ink: noise that is looked up at a place which other noise has pushed aside.

float hash(vec2 cell) {
    return fract(sin(dot(cell, vec2(41.3, 17.9))) * 9371.7);
}

float noise(vec2 p) {
    vec2 cell = floor(p), f = smoothstep(0.0, 1.0, fract(p));
    float low = mix(hash(cell), hash(cell + vec2(1, 0)), f.x);
    float high = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), f.x);
    return mix(low, high, f.y);
}

float clouds(vec2 p) {
    float sum = 0.0;
    for (float size = 0.5; size > 0.05; size *= 0.5) {
        sum += size * noise(p);
        p = mat2(1.7, 1.1, -1.1, 1.7) * p + 3.0;
    }
    return sum;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = 1.8 * fragCoord / iResolution.y;
    vec2 push = vec2(clouds(p + 0.06 * iTime), clouds(p + vec2(7.0, 2.0)));
    float depth = clouds(p + 3.5 * push);

    vec3 colour = mix(vec3(0.01, 0.05, 0.16), vec3(0.05, 0.5, 0.58), smoothstep(0.2, 0.55, depth));
    colour = mix(colour, vec3(0.93, 0.95, 0.9), smoothstep(0.52, 0.78, depth));
    float vein = abs(fract(6.0 * depth) - 0.5) / (6.0 * fwidth(depth) + 0.015);
    colour = mix(vec3(1.0, 0.78, 0.35), colour, smoothstep(0.2, 1.3, vein));
    fragColor = vec4(colour, 1.0);
}

// One tile of two arcs, flipped at random, makes ribbons that never end.

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = mat2(0.96, 0.28, -0.28, 0.96) * fragCoord / iResolution.y * 6.0 + 0.15 * iTime;
    vec2 tile = floor(p), q = fract(p) - 0.5;
    if (fract(sin(dot(tile, vec2(23.7, 71.3))) * 513.9) < 0.5) q.x = -q.x;

    vec2 fromCorner = q - (q.x + q.y > 0.0 ? 0.5 : -0.5);
    float across = abs(length(fromCorner) - 0.5);
    float direction = mod(tile.x + tile.y, 2.0) * 2.0 - 1.0;
    float along = 8.0 * atan(fromCorner.y, fromCorner.x) * direction + 3.0 * iTime;

    vec3 ribbon = 0.62 + 0.38 * cos(0.45 * (p.x + p.y) + vec3(0.0, 1.6, 3.2));
    ribbon *= (0.9 + 0.1 * cos(along)) * (1.05 - 16.0 * across * across);
    vec3 ground = vec3(0.11, 0.1, 0.2) * smoothstep(0.1, 0.35, across);
    float pixel = 6.0 / iResolution.y;
    fragColor = vec4(mix(ribbon, ground, smoothstep(-pixel, pixel, across - 0.16)), 1.0);
}

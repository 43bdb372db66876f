// A flight through a gyroid. The ray gathers glow at every step, so cost shows as light.

float gyroid(vec3 p) {
    return dot(sin(p), cos(p.yzx));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    float roll = 0.1 * iTime;
    vec3 ray = normalize(vec3(mat2(cos(roll), sin(roll), -sin(roll), cos(roll)) * uv, 0.6));
    vec3 eye = vec3(1.5708, 0.0, 0.8 * iTime), colour = vec3(0.0);

    float t = 0.0;
    for (int i = 0; i < 70 && t < 22.0; i++) {
        vec3 p = eye + t * ray;
        float d = 0.5 * (1.32 - abs(gyroid(p)));
        d = max(d, 0.5 - length(p.xy - eye.xy));
        vec3 tint = 0.55 + 0.45 * cos(0.35 * t + vec3(5.2, 3.4, 2.4));
        colour += tint * 0.035 * exp(-4.0 * d - 0.06 * t);
        if (d < 0.002) break;
        t += d;
    }
    fragColor = vec4(tanh(1.6 * colour), 1.0);
}

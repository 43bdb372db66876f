// Ray marching: step along the ray by the distance to the nearest surface, until it is zero.

float blend(float a, float b) {
    float overlap = max(0.5 - abs(a - b), 0.0);
    return min(a, b) - 0.5 * overlap * overlap;
}

float scene(vec3 p) {
    float ring = length(vec2(length(p.xz) - 1.1, p.y - 0.3)) - 0.26;
    float ball = length(p - vec3(0.0, 1.05 + 0.35 * sin(iTime), 0.0)) - 0.55;
    float moon = length(p - vec3(1.1 * cos(0.7 * iTime), 0.8, -1.1 * sin(0.7 * iTime))) - 0.3;
    return min(p.y, blend(blend(ring, moon), ball));
}

vec3 normalAt(vec3 p) {
    vec2 e = vec2(0.001, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

float sunlight(vec3 p, vec3 sun) {
    float light = 1.0;
    for (float t = 0.03; t < 4.0 && light > 0.01;) {
        float d = scene(p + t * sun);
        light = min(light, 7.0 * d / t);
        t += max(d, 0.03);
    }
    return smoothstep(0.0, 1.0, light);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 2.4, -4.2), ray = normalize(vec3(uv.x, uv.y - 0.62, 1.45));
    vec3 colour = vec3(0.55, 0.68, 0.8);

    float t = 0.0;
    for (int i = 0; i < 100; i++) {
        float d = scene(eye + t * ray);
        if (d < 0.001 || t > 30.0) break;
        t += d;
    }

    if (t < 30.0) {
        vec3 p = eye + t * ray, normal = normalAt(p), sun = normalize(vec3(-0.7, 0.8, -0.3));
        vec3 clay = mix(vec3(0.8, 0.12, 0.1), vec3(0.95, 0.6, 0.1), smoothstep(0.3, 1.7, p.y));
        vec3 surface = p.y < 0.005 ? vec3(0.5, 0.56, 0.6) : clay;
        float lit = max(dot(normal, sun), 0.0) * sunlight(p, sun);
        float open = 0.4 + 0.6 * scene(p + 0.35 * normal) / 0.35;
        float gloss = pow(max(dot(reflect(ray, normal), sun), 0.0), 40.0);
        vec3 light = vec3(1.0, 0.9, 0.75) * lit + vec3(0.25, 0.32, 0.45) * open;
        colour = mix(colour, surface * light + gloss * lit, exp(-0.004 * t * t));
    }
    fragColor = vec4(sqrt(colour), 1.0);
}

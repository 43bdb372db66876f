// Ray tracing: a ray bounces between marbles until it reaches the sky.

struct Hit {
    float distance;
    vec3 normal;
    vec3 colour;
};

const vec3 SUN = normalize(vec3(-0.5, 0.8, -0.4));

void tryMarble(vec3 from, vec3 ray, vec4 marble, vec3 colour, inout Hit hit) {
    vec3 offset = from - marble.xyz;
    float along = dot(offset, ray);
    float chord = along * along - dot(offset, offset) + marble.w * marble.w;
    if (chord < 0.0) return;
    float t = -along - sqrt(chord);
    if (t > 0.001 && t < hit.distance) hit = Hit(t, (offset + t * ray) / marble.w, colour);
}

Hit trace(vec3 from, vec3 ray) {
    Hit hit = Hit(1e4, vec3(0), vec3(0));
    if (ray.y < 0.0) {
        float t = -from.y / ray.y;
        vec2 wave = sin(2.5 * (from + t * ray).xz);
        float tile = smoothstep(-0.01 * t, 0.01 * t, wave.x * wave.y);
        hit = Hit(t, vec3(0, 1, 0), mix(vec3(0.3, 0.33, 0.4), vec3(0.85, 0.8, 0.72), tile));
    }
    tryMarble(from, ray, vec4(0, 1, 0, 1), vec3(0.02), hit);
    for (int n = 0; n < 6; n++) {
        float angle = 1.0472 * float(n) + 0.3 * iTime;
        vec4 marble = vec4(1.9 * cos(angle), 0.45, 1.9 * sin(angle), 0.45);
        tryMarble(from, ray, marble, 0.45 + 0.45 * cos(float(n) + vec3(0, 2, 4)), hit);
    }
    return hit;
}

vec3 sky(vec3 ray) {
    vec3 blue = mix(vec3(0.9, 0.85, 0.8), vec3(0.2, 0.4, 0.85), sqrt(max(ray.y, 0.0)));
    return blue + 8.0 * pow(max(dot(ray, SUN), 0.0), 120.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 p = (fragCoord - 0.5 * iResolution.xy) / iResolution.y;
    vec3 from = vec3(0, 2, -5.2), ray = normalize(vec3(p.x, p.y - 0.3, 1.2));
    vec3 colour = vec3(0);
    float share = 1.0;
    for (int bounce = 0; bounce < 4; bounce++) {
        Hit hit = trace(from, ray);
        if (hit.distance > 200.0) break;
        from += hit.distance * ray;
        float light = max(dot(hit.normal, SUN), 0.0) * step(200.0, trace(from, SUN).distance);
        float shine = hit.colour == vec3(0.02) ? 0.8 : 0.1;
        shine = mix(shine, 1.0, pow(1.0 + dot(ray, hit.normal), 5.0));
        colour += share * (1.0 - shine) * hit.colour * (0.22 + light);
        share *= shine;
        ray = reflect(ray, hit.normal);
    }
    fragColor = vec4(pow(colour + share * sky(ray), vec3(0.5)), 1.0);
}

// Water is a mirror with wrinkles. Only the slope of the waves is computed, never their height.

const vec3 SUN = normalize(vec3(0.15, 0.1, 1.0));

vec3 sky(vec3 ray) {
    float near = max(dot(ray, SUN), 0.0);
    vec3 colour = mix(vec3(0.95, 0.45, 0.25), vec3(0.06, 0.16, 0.38), sqrt(min(2.4 * ray.y, 1.0)));
    colour += vec3(1.0, 0.5, 0.15) * 0.6 * pow(near, 60.0);
    return colour + vec3(6.0, 4.0, 2.0) * smoothstep(0.9993, 0.9995, near);
}

vec2 slope(vec2 p, float blur) {
    vec2 sum = vec2(0.0);
    float frequency = 0.9;
    for (int wave = 0; wave < 14; wave++) {
        vec2 heading = vec2(sin(2.4 * float(wave)), cos(2.4 * float(wave)));
        float phase = frequency * dot(p, heading) + sqrt(frequency) * iTime;
        sum += heading * cos(phase) * 0.04 / (1.0 + blur * frequency);
        p -= heading * 0.4 * sin(phase) / frequency;
        frequency *= 1.27;
    }
    return sum;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 ray = normalize(vec3((fragCoord - vec2(0.5, 0.58) * iResolution.xy) / iResolution.y, 1.3));
    vec3 colour;
    if (ray.y >= 0.0) {
        colour = sky(ray);
    } else {
        float t = -2.0 / ray.y;
        vec2 tilt = slope(t * ray.xz, 0.05 * t * t / iResolution.y);
        vec3 normal = normalize(vec3(tilt.x, 1.0, tilt.y)), bounce = reflect(ray, normal);
        float mirror = pow(1.0 - abs(dot(ray, normal)), 4.0);
        colour = mix(vec3(0.0, 0.035, 0.07), sky(vec3(bounce.x, abs(bounce.y), bounce.z)), mirror);
    }
    fragColor = vec4(pow(colour, vec3(0.6)), 1.0);
}

#version 450
#extension GL_EXT_control_flow_attributes : enable
#define SQUARE(x) ((x) * (x))
#define JOIN(a, b) a##b
#if defined(SQUARE) && __VERSION__ >= 330
#define STEPS 4
#else
#error too old
#endif
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(std140) uniform Lights { vec3 direction; float power[2]; } lights;
uniform float gain = 1.5;
uniform sampler2D picture;
uniform samplerCube sky;
struct Hit { float t; ivec2 cell[2]; };
const float weights[] = {0.25, .5, 1e-1};
float spent = gain * 2.0;

bool march(in vec3 ray, out Hit hit, inout mat2x3 basis) {
    hit = Hit(0.0, ivec2[2](ivec2(1), ivec2(2, 3)));
    [[unroll]] for (int i = 0; i < STEPS; ++i) {
        hit.t += SQUARE(length(ray.xy)) * weights[i % weights.length()];
        if (hit.t > 2.0) return true;
        else if (hit.t < 0.1 || spent-- < 0.0) continue;
        basis[i & 1].zx *= mat2(ray, hit.t);
    }
    return false;
}

vec4 look(sampler2D from, vec2 at) { return texture(from, at) + texelFetch(from, ivec2(at), 0); }
vec4 look(float at) { float whole; return vec4(modf(at, whole), whole, dFdx(at), 1); }

void main() {
    Hit hit;
    mat2x3 basis = mat2x3(gain);
    uint bits = floatBitsToUint(uv.x) >> 3u ^ 0xFFu;
    JOIN(vec, 3) ray = normalize(vec3(gl_FragCoord.xy, 1) - lights.direction);
    color = march(ray, hit, basis) ? look(picture, uv) : look(hit.t);
    switch (int(bits & 3u)) {
        case 0: color.rg = color.gr;
        default: color.b += lights.power[bits & 1u]; break;
        case 2: if (hit.cell[0] == hit.cell[1]) discard;
    }
    do { bits /= 16u; } while (bits > 0u);
    while (color.a > 1.0) color *= 0.5;
    color.rgb += mix(basis * uv, textureLod(sky, ray, 0.0).rgb, step(0.5, ray));
}

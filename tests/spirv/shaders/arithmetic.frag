#version 450
// Every kind of arithmetic that glslang has an instruction for, on values that vary by pixel.
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Settings {
    float gain;
    bool flip;
    mat3x2 warp;
    ivec2 steps[2];
};
layout(constant_id = 1) const int COUNT = 3;
const int MORE = COUNT * 2 - 1;

float total(vec4 v) { return v.x + 2.0 * v.y + 3.0 * v.z + 5.0 * v.w; }
float total(ivec2 v) { return float(v.x % 17) + float(v.y & 15); }

void main() {
    vec2 p = gl_FragCoord.xy * gain;
    ivec2 k = ivec2(gl_FragCoord.xy) + steps[int(gl_FragCoord.x) & 1];
    uvec2 u = uvec2(k) * 0x9E3779B9u;

    vec2 whole, carried = modf(p * 7.3, whole);
    ivec2 power;
    vec2 rest = frexp(p + 1.0, power);
    uvec2 carry, borrow, high, low;
    uvec2 sum = uaddCarry(u, u.yx, carry), difference = usubBorrow(u, u.yx, borrow);
    umulExtended(u, u.yx, high, low);
    ivec2 signedHigh, signedLow;
    imulExtended(ivec2(u), -k, signedHigh, signedLow);
    colour.r = total(vec4(carried, whole)) + total(vec4(ldexp(rest, power - 1), power))
        + total(ivec2((sum ^ difference ^ low) >> 8u) + ivec2(carry + 2u * borrow + (high >> 20)))
        + total(abs(signedHigh));

    mat2 m = mat2(p, -p.y, 2.0) * 0.5 + outerProduct(p, vec2(0.1, 0.2));
    vec2 q = warp * vec3(p, 1.0) + p * inverse(m + mat2(4.0)) + transpose(m * m)[k.x & 1];
    q[k.y & 1] += determinant(m);
    colour.g = total(vec4(mod(q, 0.7), flip ? q.yx : -q));

    colour.b = total(findMSB(u) + findLSB(k) + bitCount(u))
        + total(bitfieldExtract(ivec2(u), 3, 4) + 8 + ivec2(bitfieldReverse(u) >> 28))
        + total(ivec2(bitfieldInsert(u >> 24, u, 1, 2)) + (k << 2u) / 3)
        + total(unpackUnorm4x8(packHalf2x16(p) & 0xFF00FF00u))
        + float(floatBitsToUint(p.x) >> 23);

    float table[MORE];
    for (int n = 0; n < MORE; n++) table[n] = float(n * n);
    vec3 normal = normalize(vec3(p, 1.0));
    colour.a = table[k.x % MORE] + dFdxFine(p.x * p.x) + fwidth(p.y)
        + total(vec4(refract(normal, vec3(0, 0, -1), 0.9), smoothstep(0.0, 2.0, length(p))))
        + total(mix(vec4(p, q), vec4(1), lessThan(vec4(k, k), vec4(2, 3, 4, 5))))
        + float(any(isnan(q)) != gl_FrontFacing) + atan(p.y, p.x) + pow(p.x, 1.5);
}

// Built-ins that are written in the shader language itself. Each is compiled when it is first used.
// As in GLSL's specification, `genType` is a float or any vector of floats. Every op can be called.

// GLSL

genType modf(genType x, out genType whole) {
    whole = trunc(x);
    return x - whole;
}

genType frexp(genType x, out genIType power) {
    power = exponent(x);
    return significand(x);
}

genUType uaddCarry(genUType x, genUType y, out genUType carry) {
    carry = genUType(lt(x + y, x));
    return x + y;
}

genUType usubBorrow(genUType x, genUType y, out genUType borrow) {
    borrow = genUType(lt(x, y));
    return x - y;
}

void umulExtended(genUType x, genUType y, out genUType high, out genUType low) {
    high = mulHigh(x, y);
    low = x * y;
}

void imulExtended(genIType x, genIType y, out genIType high, out genIType low) {
    high = mulHigh(x, y);
    low = x * y;
}

// SkSL

vec4 unpremul(vec4 color) {
    return vec4(color.rgb / max(color.a, 0.0001), color.a);
}

vec3 toLinearSrgb(vec3 color) {
    vec3 size = abs(color);
    vec3 curve = pow((size + 0.055) / 1.055, vec3(2.4));
    return sign(color) * select(curve, size / 12.92, lt(size, vec3(0.04045)));
}

vec3 fromLinearSrgb(vec3 color) {
    vec3 size = abs(color);
    vec3 curve = 1.055 * pow(size, vec3(1.0 / 2.4)) - 0.055;
    return sign(color) * select(curve, size * 12.92, lt(size, vec3(0.0031308)));
}

// HLSL

void clip(bool is_negative) {
    if (is_negative) discard;
}

void sincos(genType x, out genType sine, out genType cosine) {
    sine = sin(x);
    cosine = cos(x);
}

vec4 lit(float normal_dot_light, float normal_dot_half, float shininess) {
    bool is_dark = normal_dot_light < 0.0 || normal_dot_half < 0.0;
    float specular = is_dark ? 0.0 : pow(normal_dot_half, shininess);
    return vec4(1.0, max(normal_dot_light, 0.0), specular, 1.0);
}

vec4 dst(vec4 a, vec4 b) {
    return vec4(1.0, a.y * b.y, a.z, b.w);
}

ivec4 D3DCOLORtoUBYTE4(vec4 color) {
    return ivec4(color.bgra * 255.001953);
}

uint f32tof16(float x) {
    return packHalf2x16(vec2(x, 0.0));
}

float f16tof32(uint bits) {
    return unpackHalf2x16(bits).x;
}

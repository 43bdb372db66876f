#version 450
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) uniform sampler3D volume;

vec4 tap(sampler2D from, vec2 at) { return textureLod(from, at, 0.0); }

void main() {
    vec2 uv = gl_FragCoord.xy / vec2(textureSize(image, 0));
    ivec2 k = ivec2(gl_FragCoord.xy) / 2;
    colour = texture(image, uv) + 2.0 * tap(image, uv.yx)
        + 3.0 * textureOffset(image, uv, ivec2(1, -2)) + 4.0 * texture(image, uv, -1.0)
        + 5.0 * textureProj(image, vec3(uv * 2.0, 2.0)) + 6.0 * texelFetchOffset(image, k, 0, ivec2(1))
        + 7.0 * textureGradOffset(image, uv, vec2(0), vec2(0), ivec2(2, 1))
        + 8.0 * textureGatherOffset(image, uv + 0.03, k, 2) + 9.0 * texelFetch(volume, ivec3(k, 1), 0);
}

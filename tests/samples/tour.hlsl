#define TAPS 3
cbuffer Frame : register(b0) { float time; float3x2 warp; int2 counts; };
Texture2D<float4> picture : register(t0);
SamplerState smooth_sampler : register(s0);
typedef vector<float, 3> rgb;
static const float weights[TAPS] = { 0.25, 0.5f, 0.25 };
static uint calls = 0;
struct Input { float4 position : SV_Position; float2 uv : TEXCOORD0; };
struct Output { float4 color : SV_Target0; };

rgb blur(float2 uv, out half spread, float scale = 2) {
    rgb sum = 0;
    [unroll] for (int i = 0; i < TAPS; ++i, calls++)
        sum += weights[i] * picture.Sample(smooth_sampler, uv + i * scale).rgb;
    spread = fmod(ddx(uv.x), 0.5);
    return lerp(sum, 1.0f.xxx, frac(time));
}

Output main(Input input) {
    Output output = (Output)0;
    half spread;
    int2x2 grid = { counts, 1, 2 };
    grid._m01 *= 0.5;
    float3 moved = mul(warp, input.uv);
    clip(input.position.x - 1);
    [branch] if (any(moved > 0) && !calls) output.color.a = (float)grid[1][0];
    [loop] while (calls < 2u) calls += 1;
    output.color.rgb = blur(moved.xy, spread) * select(moved < 1, spread, 1);
    return output;
}

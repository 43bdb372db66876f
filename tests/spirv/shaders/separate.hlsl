Texture2D image : register(t0);
SamplerState smooth : register(s1);
cbuffer Settings : register(b2) { float gain; }

float4 tap(Texture2D from, SamplerState with, float2 at) { return from.Sample(with, at); }

float4 main(float4 position : SV_Position) : SV_Target {
    uint width, height;
    image.GetDimensions(width, height);
    return gain * tap(image, smooth, position.xy / float2(width, height))
        + image.Load(int3(position.xy, 0)).bgra;
}

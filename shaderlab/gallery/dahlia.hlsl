// A flower in polar coordinates: rings of petals, painted from the outside in.
cbuffer Frame {
    float2 iResolution;
    float iTime;
};

float4 main(float4 position : SV_Position) : SV_Target {
    float2 p = (2 * position.xy - iResolution) / iResolution.y;
    float radius = length(p), angle = atan2(p.y, p.x), pixel = 2 / iResolution.y;
    float3 colour = float3(0.04, 0.16, 0.17) * (1.3 - 0.45 * radius);

    [loop] for (int ring = 0; ring < 10; ring++) {
        float size = 0.95 * pow(0.8, ring);
        float petal = abs(cos(7 * angle + 1.5708 * ring + 0.25 * sin(iTime + ring)));
        float outside = radius - size * (0.7 + 0.3 * pow(petal, 0.7));
        colour *= 1 - 0.45 * exp(-14 * max(outside, 0) / size);

        float3 tint = lerp(float3(0.95, 0.2, 0.45), float3(1, 0.85, 0.3), ring / 9.0);
        tint = lerp(tint, 1, 0.55 * smoothstep(0.7, 1.05, radius / size)) * (0.8 + 0.2 * petal);
        colour = lerp(tint, colour, smoothstep(-pixel, pixel, outside));
    }
    return float4(colour, 1);
}

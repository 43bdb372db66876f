#version 450
#extension GL_EXT_control_flow_attributes : enable
// Branches of every kind, with integers only, so that all correct compilers agree exactly.
layout(location = 0) out vec4 colour;

struct Walk { int steps; ivec2 at[2]; };
int calls;

int search(int goal) {
    calls++;
    for (int a = 0; a < 4; a++) {
        int b = 0;
        do {
            switch (a * 4 + b - goal) {
                case 0: return a * 10 + b;
                case -7: continue;
                case -9: if (a == 1) return -a; break;
            }
            if (b > a + 1) break;
        } while (++b < 4);
    }
    return -5;
}

int next(int n) {
    if (n % 3 == 0) return n + 2; else return n + 1;
}

void move(inout Walk walk, out int last, int by) {
    last = walk.at[by & 1].x;
    if (by > 5) return;
    walk.at[by & 1].yx += ivec2(by, walk.steps++);
}

void main() {
    ivec2 k = ivec2(gl_FragCoord.xy);
    calls = 0;
    int n = 0;
    switch (k.x) {
        case 1: n += 1;
        default: n += 10;
        case 2: case 3: n += 100; if (k.y > 2) break;
        case 5: n += 1000; break;
        case 6: break;
    }
    Walk walk = Walk(1, ivec2[](k, k.yx));
    int a = 1, b = 2, last = 0;
    [[dont_unroll]] for (int i = 0; i < k.x && search(i + k.y) != 21; i = next(i)) {
        int swap = a; a = b; b = swap;
        [[flatten]] if (i == 3) continue;
        move(walk, last, i + k.y);
    }
    while (true) {
        a += b;
        if (a > k.y * 3 || a == 7) break;
    }
    if (k == ivec2(4, 1)) discard;
    const int primes[5] = int[](2, 3, 5, 7, 11);
    colour = vec4(n + primes[k.y % 5], a * 100 + b + last, search(k.x + k.y) + calls * 100,
                  walk.steps + walk.at[0].y * 10 + walk.at[1].x * 100);
}

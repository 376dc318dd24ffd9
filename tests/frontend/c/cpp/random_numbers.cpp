#include <algorithm>
#include <cstdio>
#include <random>
int main() {
    std::mt19937 twister(42);
    std::mt19937_64 wide;
    std::default_random_engine simple;
    std::uniform_real_distribution<double> real(-1, 1);
    std::uniform_real_distribution<float> single;
    std::uniform_int_distribution<int> die(1, 6);
    std::normal_distribution<> normal(5, 2);
    std::exponential_distribution<> wait(3);
    std::bernoulli_distribution coin(0.3);
    printf("%lu\n", (unsigned long)twister());
    printf("%lu %lu\n", (unsigned long)wide(), (unsigned long)simple());
    for (int i = 0; i < 4; i++) {
        printf("%.12f ", real(twister));
        printf("%.6f ", single(simple));
        printf("%d ", die(simple));
        printf("%.9f ", normal(wide));
        printf("%.9f ", wait(twister));
        printf("%d\n", coin(twister));
    }
}

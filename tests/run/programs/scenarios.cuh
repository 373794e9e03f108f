// What the CUDA programs share. The first argument names a scenario, and a second one corrects its faults.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

static bool corrected;

#define MUST(call) \
    if (int status = (call)) printf("line %d: %d\n", __LINE__, status), exit(3)

template <class T> T *upload(const std::vector<T> &values) {
    T *copy;
    MUST(cudaMalloc(&copy, values.size() * sizeof(T)));
    MUST(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return copy;
}

static float *ones(size_t count) {
    return upload(std::vector<float>(count, 1));
}

static void show(const float *element) {
    float value;
    MUST(cudaDeviceSynchronize());
    MUST(cudaMemcpy(&value, element, sizeof value, cudaMemcpyDefault));
    printf("%g\n", value);
}

#define S(name) {#name, name}
#define SCENARIOS(setup, ...) \
    int main(int count, char **words) { \
        corrected = count > 2; \
        MUST(setup); \
        std::map<std::string, void (*)()>{__VA_ARGS__}.at(words[1])(); \
        if (corrected) MUST(cudaDeviceSynchronize()); \
    }

// Legal uses of cuBLAS that a checker could mistake for faults, or disturb.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <thread>

#include "scenarios.cuh"

#define DRIVER(function, ...) MUST(((decltype(&function))dlsym(dlopen("libcuda.so.1", RTLD_NOW), #function))(__VA_ARGS__))

static cublasHandle_t handle;
static const float one = 1, two = 2, zero = 0;
static const cublasOperation_t N = CUBLAS_OP_N;
static const size_t PIECE = 2 << 20;
__device__ float global[100];

static void fill_and_show(float *x, size_t count) {
    MUST(cublasScopy(handle, count, ones(count), 1, x, 1));
    show(x + count - 1);
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void multiply_tables(float **A, float **C) {
    MUST(cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, A, 2, A, 2, &zero, C, 2, 1));
}

// One array over two mappings in one reservation, and a third in the reservation next to it.
static void virtual_memory() {
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr start, next;
    DRIVER(cuMemAddressReserve, &start, 32 * PIECE, 0, 0, 0);
    DRIVER(cuMemAddressFree, start, 32 * PIECE);
    DRIVER(cuMemAddressReserve, &start, 16 * PIECE, 0, start, 0);
    DRIVER(cuMemAddressReserve, &next, 16 * PIECE, 0, start + 16 * PIECE, 0);
    size_t pieces = next == start + 16 * PIECE ? 3 : 2;
    fprintf(stderr, "%zu pieces\n", pieces);
    start += 14 * PIECE;
    for (size_t i = 0; i < pieces; i++) {
        CUmemGenericAllocationHandle memory;
        DRIVER(cuMemCreate, &memory, PIECE, &properties, 0);
        DRIVER(cuMemMap, start + i * PIECE, PIECE, 0, memory, 0);
        DRIVER(cuMemSetAccess, start + i * PIECE, PIECE, &access, 1);
    }
    fill_and_show((float *)start, pieces * PIECE / sizeof(float));
}

static void kinds_of_memory() {
    float *x, *pages = (float *)mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t pitch;
    MUST(cudaMallocManaged(&x, 400));
    fill_and_show(x, 100);
    MUST(cublasSscal(handle, 4, x, ones(4), 1));
    MUST(cudaMallocHost(&x, 400));
    fill_and_show(x, 100);
    MUST(cudaMallocAsync(&x, 400, 0));
    fill_and_show(x, 100);
    MUST(cudaGetSymbolAddress((void **)&x, global));
    fill_and_show(x, 100);
    MUST(cudaMallocPitch(&x, &pitch, 40, 3));
    fill_and_show(x, 3 * pitch / sizeof *x);
    MUST(cudaHostRegister(pages, 4096, 0));
    MUST(cudaHostRegister(pages + 1024, 4096, 0));
    MUST(cudaHostGetDevicePointer(&x, pages, 0));
    fill_and_show(x, x == pages ? 2048 : 1024);
}

static void unused_arguments() {
    float *junk = (float *)0xdead00, *C = ones(4), **table = upload<float *>({junk});
    MUST(cublasSgemm(handle, N, N, 2, 2, 2, &zero, junk, 2, junk, 2, &two, C, 2));
    MUST(cublasSgemm(handle, N, N, 2, 2, 0, &one, nullptr, 2, nullptr, 1, &two, C, 2));
    MUST(cublasSgemmBatched(handle, N, N, 2, 2, 2, &one, (float **)junk, 2, table, 2, &zero, table, 2, 0));
    MUST(cublasSaxpy(handle, 0, &one, junk, 1, junk, 1));
    MUST(cublasSgeam(handle, N, N, 2, 2, &two, C, 2, &zero, junk, 2, C, 2));
    MUST(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
    MUST(cublasSdot(handle, 4, C, 1, C, 1, ones(1)));
    MUST(cublasSscal(handle, 4, upload<float>({3}), C, 1));
    show(C);
}

static void graph_capture() {
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    float *scratch, *result = ones(4), **A = upload<float *>({ones(4)}), **C = upload<float *>({result});
    MUST(cublasSetStream(handle, stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    multiply_tables(A, C);
    MUST(cudaMallocAsync(&scratch, 16, stream));
    MUST(cublasScopy(handle, 4, result, 1, scratch, 1));
    MUST(cublasSaxpy(handle, 4, &two, scratch, 1, result, 1));
    MUST(cudaFreeAsync(scratch, stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaGraphInstantiate(&runnable, graph));
    MUST(cudaGraphLaunch(runnable, stream));
    show(result);
}

static void capture_in_another_thread() {
    cudaStream_t captured = new_stream();
    cudaGraph_t graph;
    float *result = ones(4), **A = upload<float *>({ones(4)}), **C = upload<float *>({result});
    MUST(cublasSetStream(handle, new_stream()));
    multiply_tables(A, C);
    MUST(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    std::thread([=] { cudaSetDevice(0), multiply_tables(A, C); }).join();
    MUST(cudaStreamEndCapture(captured, &graph));
    show(result);
}

static void stream_that_waits_for_the_program() {
    static std::atomic<bool> released;
    cudaStream_t stream = new_stream();
    float *result = ones(4), **A = upload<float *>({ones(4)}), **C = upload<float *>({result});
    MUST(cublasSetStream(handle, stream));
    multiply_tables(A, C);
    MUST(cudaLaunchHostFunc(stream, [](void *) { while (!released) continue; }, nullptr));
    multiply_tables(A, C);
    released = true;
    show(result);
}

// Each thread's first CUDA call is a cuBLAS one.
static void threads() {
    float *x = ones(8000);
    std::vector<std::thread> workers;
    for (int i = 0; i < 8; i++) {
        cublasHandle_t own;
        MUST(cublasCreate(&own));
        workers.emplace_back([=] { for (int n = 1; n <= 100; n++) MUST(cublasSscal(own, n, &two, x + 1000 * i, 1)); });
    }
    for (auto &worker : workers) worker.join();
    show(x + 7090);
}

static void groups() {
    cublasOperation_t plain[] = {N, N};
    int sizes[] = {2, 4}, counts[] = {1, 2};
    float *last = ones(16), scalars[] = {1, 2};
    float **A = upload<float *>({ones(4), ones(16), ones(16)}), **C = upload<float *>({ones(4), ones(16), last});
    MUST(cublasSgemmGroupedBatched(handle, plain, plain, sizes, sizes, sizes, scalars, A, sizes, A, sizes, scalars, C, sizes, 2, counts));
    show(last);
}

SCENARIOS(cublasCreate(&handle), S(virtual_memory), S(kinds_of_memory), S(unused_arguments), S(graph_capture),
          S(capture_in_another_thread), S(stream_that_waits_for_the_program), S(threads), S(groups))

// A stand-in for libcuda.so that runs the real kernels, compiled as C++, on the CPU.
//
// The environment sets it up, and tests may change that through emulator_set():
//   SKERRY_EMULATOR_MEMORY   the bytes of device memory
//   SKERRY_EMULATOR_CYCLES   the clock cycles that each wait of a warp takes; more cuts launches short
//   SKERRY_EMULATOR_FAIL     which driver call fails, counted from 1; a launch fails half done
//   SKERRY_EMULATOR_STATUS   what that call returns, in place of its usual error
//   SKERRY_EMULATOR_HANG     which driver call never returns
//   SKERRY_EMULATOR_WRONG    from which launch on the last byte of each copy to the host is wrong

#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "intrinsics.h"
// The kernels come after what they need.
#include "all.cu"

constexpr size_t SHARED_BYTES = 48 * 1024;
u64 shared_words[SHARED_BYTES / sizeof(u64)];

namespace {

enum Status : int {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
    UNKNOWN = 999,
};

// What memory holds before anything is written to it.
constexpr int POISON = 0xA5;
constexpr int MULTIPROCESSOR_COUNT = 16;

long long from_environment(const char* name, long long usual) {
    const char* text = getenv(name);
    return text ? atoll(text) : usual;
}

std::mutex one_call_at_a_time;
struct Allocation {
    size_t bytes;
    void* context;
};
std::map<char*, Allocation> allocations;
size_t used_bytes;
long long calls, launches, contexts;
long long memory_bytes = from_environment("SKERRY_EMULATOR_MEMORY", 1ll << 30);
long long cycles = from_environment("SKERRY_EMULATOR_CYCLES", 1000);
long long failing_call = from_environment("SKERRY_EMULATOR_FAIL", 0);
long long failing_status = from_environment("SKERRY_EMULATOR_STATUS", 0);
long long hanging_call = from_environment("SKERRY_EMULATOR_HANG", 0);
long long first_wrong_launch = from_environment("SKERRY_EMULATOR_WRONG", 0);
thread_local void* current_context;
void* argument;

template <class Argument> void call(void (*kernel)(Argument)) { kernel(*(Argument*)argument); }

#define KERNEL(name) {#name, [] { call(name); }}
const std::map<std::string, void (*)()> kernels = {
    KERNEL(find_bounds),     KERNEL(rasterise),    KERNEL(measure_footprints),
    KERNEL(turn_footprints), KERNEL(run_attempts), KERNEL(repair),
};

bool is_allocated(char* start, size_t bytes) {
    auto after = allocations.upper_bound(start);
    if (after == allocations.begin()) return false;
    auto [base, allocation] = *--after;
    return start + bytes <= base + allocation.bytes && allocation.context == current_context;
}

void release(char* address) {
    used_bytes -= allocations.extract(address).mapped().bytes;
    free(address);
}

// Counts a call, and tells how it fails, if it is the one to.
Status injected(Status usual) {
    ++calls;
    while (calls == hanging_call) std::this_thread::sleep_for(std::chrono::hours(1));
    return calls != failing_call ? SUCCESS : failing_status ? Status(failing_status) : usual;
}

void run_block(void (*kernel)(), size_t shared_bytes) {
    // A little past the block's share is watched for writes.
    unsigned char *shared = (unsigned char*)shared_words,
                  *end = shared + min(shared_bytes + 256, SHARED_BYTES);
    std::fill(shared, end, POISON);
    fibers::run_block(kernel);
    if (std::any_of(shared + shared_bytes, end, [](int byte) { return byte != POISON; })) {
        fibers::fail("a block wrote past its shared memory");
    }
}

}  // namespace

#define EXPORT extern "C" __attribute__((visibility("default")))
#define ENTER(usual)                          \
    std::lock_guard lock(one_call_at_a_time); \
    if (Status failure = injected(usual)) return failure
#define ENTER_CONTEXT(usual) \
    ENTER(usual);            \
    if (!current_context) return INVALID_CONTEXT

// Sets one of the names below, and returns its old value. "allocations" and "contexts" are only read.
EXPORT long long emulator_set(const char* name, long long value) {
    std::lock_guard lock(one_call_at_a_time);
    long long allocated = allocations.size(), created = contexts;
    const std::map<std::string, long long*> settings = {
        {"memory", &memory_bytes},   {"cycles", &cycles},    {"fail", &failing_call},
        {"status", &failing_status}, {"calls", &calls},      {"launches", &launches},
        {"allocations", &allocated}, {"contexts", &created},
    };
    return exchanged(settings.at(name), value);
}

EXPORT Status cuGetErrorString(Status status, const char** text) {
    *text = status == OUT_OF_MEMORY   ? "out of memory"
            : status == LAUNCH_FAILED ? "unspecified launch failure"
            : status == UNKNOWN       ? "unknown error"
                                      : nullptr;
    return *text ? SUCCESS : INVALID_VALUE;
}

EXPORT Status cuInit(unsigned) {
    ENTER(UNKNOWN);
    return SUCCESS;
}

EXPORT Status cuDeviceGet(int* device, int ordinal) {
    ENTER(UNKNOWN);
    *device = 0;
    return ordinal == 0 ? SUCCESS : INVALID_VALUE;
}

EXPORT Status cuDeviceGetName(char* name, int bytes, int) {
    ENTER(UNKNOWN);
    snprintf(name, bytes, "Emulated GPU");
    return SUCCESS;
}

EXPORT Status cuDeviceGetAttribute(int* value, int attribute, int) {
    ENTER(UNKNOWN);
    *value = 1;
    return attribute == MULTIPROCESSOR_COUNT ? SUCCESS : INVALID_VALUE;
}

// There is no primary context and no default stream, since other programs may be using those.
EXPORT Status cuCtxCreate_v2(void** context, unsigned, int) {
    ENTER(OUT_OF_MEMORY);
    *context = current_context = new char;
    contexts++;
    return SUCCESS;
}

EXPORT Status cuCtxDestroy_v2(char* context) {
    std::lock_guard lock(one_call_at_a_time);
    for (auto [address, allocation] : std::map(allocations)) {
        if (allocation.context == context) release(address);
    }
    if (current_context == context) current_context = nullptr;
    delete context;
    contexts--;
    return SUCCESS;
}

EXPORT Status cuStreamCreate(void** stream, unsigned) {
    ENTER_CONTEXT(UNKNOWN);
    *stream = current_context;
    return SUCCESS;
}

EXPORT Status cuStreamSynchronize(void* stream) {
    ENTER_CONTEXT(LAUNCH_FAILED);
    return stream == current_context ? SUCCESS : INVALID_HANDLE;
}

EXPORT Status cuModuleLoadData(const void** module, const void* image) {
    ENTER_CONTEXT(OUT_OF_MEMORY);
    *module = strdup((const char*)image);
    return SUCCESS;
}

EXPORT Status cuModuleGetFunction(void (**function)(), const char* ptx, const char* name) {
    ENTER_CONTEXT(UNKNOWN);
    if (!kernels.count(name) || !strstr(ptx, (std::string(".entry ") + name + "(").c_str())) return NOT_FOUND;
    *function = kernels.at(name);
    return SUCCESS;
}

EXPORT Status cuMemGetInfo_v2(size_t* free, size_t* total) {
    ENTER_CONTEXT(UNKNOWN);
    *total = memory_bytes;
    *free = *total - min(used_bytes, *total);
    return SUCCESS;
}

EXPORT Status cuMemAlloc_v2(char** address, size_t bytes) {
    ENTER_CONTEXT(OUT_OF_MEMORY);
    if (bytes == 0) return INVALID_VALUE;
    if (used_bytes + bytes > (size_t)memory_bytes || !(*address = (char*)malloc(bytes))) return OUT_OF_MEMORY;
    memset(*address, POISON, bytes);
    allocations[*address] = {bytes, current_context};
    used_bytes += bytes;
    return SUCCESS;
}

EXPORT Status cuMemFree_v2(char* address) {
    std::lock_guard lock(one_call_at_a_time);
    if (!current_context) return INVALID_CONTEXT;
    if (!allocations.count(address)) fibers::fail("memory was freed that is not allocated");
    release(address);
    return SUCCESS;
}

EXPORT Status cuMemcpyHtoD_v2(char* device, const void* host, size_t bytes) {
    ENTER_CONTEXT(UNKNOWN);
    if (!is_allocated(device, bytes)) return INVALID_VALUE;
    memcpy(device, host, bytes);
    return SUCCESS;
}

EXPORT Status cuMemcpyDtoH_v2(void* host, char* device, size_t bytes) {
    ENTER_CONTEXT(UNKNOWN);
    if (!is_allocated(device, bytes)) return INVALID_VALUE;
    memcpy(host, device, bytes);
    if (first_wrong_launch && launches >= first_wrong_launch) ((char*)host)[bytes - 1] ^= 0x40;
    return SUCCESS;
}

EXPORT Status cuLaunchKernel(void (*kernel)(), unsigned blocks, unsigned grid_y, unsigned grid_z,
                             unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                             void* stream, void** arguments, void**) {
    std::lock_guard lock(one_call_at_a_time);
    if (!current_context) return INVALID_CONTEXT;
    if (stream != current_context) return INVALID_HANDLE;
    bool whole_warps = threads > 0 && threads % fibers::WARP == 0 && threads <= fibers::MOST_THREADS;
    if (!blocks || !whole_warps || grid_y * grid_z * block_y * block_z != 1 || shared_bytes > SHARED_BYTES) {
        return INVALID_VALUE;
    }
    Status failure = injected(LAUNCH_FAILED);
    launches++;
    argument = arguments[0];
    cycles_per_tick = cycles;
    fibers::ticks = 0;
    blockDim.x = threads, gridDim.x = blocks;
    std::vector<unsigned> order(blocks);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), fibers::shuffler);
    order.resize(failure ? blocks / 2 : blocks);
    for (unsigned block : order) {
        blockIdx.x = block;
        run_block(kernel, shared_bytes);
    }
    return failure;
}

// Has VkFFT generate and launch transforms of several shapes, through OpenCL.
#define VKFFT_BACKEND 3
#define CL_TARGET_OPENCL_VERSION 120
#include <vkFFT.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static int transform(uint64_t width, uint64_t height, uint64_t is_real) {
    uint64_t count = 2 * width * height, size = count * sizeof(float);
    float *values = malloc(size);
    for (uint64_t i = 0; values && i < count; i++)
        values[i] = (float)(i * i % 17);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, NULL);
    free(values);
    VkFFTConfiguration configuration = {.FFTdim = height > 1 ? 2 : 1,
                                        .size = {width, height, 1},
                                        .platform = &platform,
                                        .device = &device,
                                        .context = &context,
                                        .buffer = &buffer,
                                        .bufferSize = &size,
                                        .performR2C = is_real};
    VkFFTApplication application = {0};
    VkFFTLaunchParams launch = {.commandQueue = &queue};
    return initializeVkFFT(&application, configuration) || VkFFTAppend(&application, -1, &launch) ||
           VkFFTAppend(&application, 1, &launch) || clFinish(queue);
}

int main(void) {
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    return transform(1024, 1, 0) || transform(60, 28, 0) || transform(101, 1, 0) ||
           transform(64, 16, 1);
}

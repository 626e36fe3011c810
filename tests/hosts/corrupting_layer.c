// An OpenCL layer that acts as a faulty driver: after each launch, it overwrites the sixth word of
// the kernel's first argument.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

static cl_icd_dispatch below, own;
static cl_mem victim;

static cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint index, size_t size,
                                       const void *value) {
    if (index == 0 && size == sizeof(cl_mem) && value)
        victim = *(const cl_mem *)value;
    return below.clSetKernelArg(kernel, index, size, value);
}

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event) {
    static const float wrong = 1234.5F;
    cl_int status = below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                 wait_count, waits, event);
    return status ? status
                  : below.clEnqueueWriteBuffer(queue, victim, CL_TRUE, 5 * sizeof wrong,
                                               sizeof wrong, &wrong, 0, NULL, NULL);
}

CL_API_ENTRY cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                               void *param_value, size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

CL_API_ENTRY cl_int CL_API_CALL clInitLayer(cl_uint num_entries,
                                            const cl_icd_dispatch *target_dispatch,
                                            cl_uint *num_entries_ret,
                                            const cl_icd_dispatch **layer_dispatch_ret) {
    cl_uint known = sizeof own / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void *));
    own = below;
    own.clSetKernelArg = set_argument;
    own.clEnqueueNDRangeKernel = launch;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

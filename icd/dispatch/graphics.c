/* The entry points for sharing with OpenGL and EGL. No context or object of this driver comes from those. */
#include "icd/base/validate.h"

/* The signatures are the specification's, and a refusal needs only the first handle. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static void *refuse_creation(const char *name, cl_context context, cl_int *status_out)
{
    struct scl_call call = {.name = name};
    if (scl_validate_context(&call, context))
        scl_refuse(&call, CL_INVALID_CONTEXT, "the context does not share with OpenGL or EGL");
    return scl_return(&call, NULL, status_out);
}

static cl_int refuse_command(const char *name, cl_command_queue queue)
{
    struct scl_call call = {.name = name};
    if (scl_validate_queue(&call, queue))
        scl_refuse(&call, CL_INVALID_CONTEXT, "the queue's context does not share with OpenGL or EGL");
    return call.status;
}

static cl_int refuse_query(const char *name, cl_mem memory)
{
    struct scl_call call = {.name = name};
    if (scl_validate_memory(&call, "memobj", memory))
        scl_refuse(&call, CL_INVALID_GL_OBJECT, "memobj was not made from an OpenGL object");
    return call.status;
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_mem clCreateFromGLTexture2D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_mem clCreateFromGLTexture3D(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                               cl_GLuint texture, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint renderbuffer, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name)
{
    return refuse_query(__func__, memobj);
}

cl_int clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret)
{
    return refuse_query(__func__, memobj);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    return refuse_command(__func__, command_queue);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    return refuse_command(__func__, command_queue);
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    struct scl_call call = {.name = __func__};
    scl_refuse(&call, CL_INVALID_OPERATION, "the platform does not have cl_khr_gl_sharing");
    return call.status;
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                             cl_GLuint texture, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay, CLeglImageKHR eglimage,
                               cl_mem_flags flags, const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    return refuse_command(__func__, command_queue);
}

cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    return refuse_command(__func__, command_queue);
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                     cl_int *errcode_ret)
{
    return refuse_creation(__func__, context, errcode_ret);
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)

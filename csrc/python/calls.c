/* The extension dilithium_lab.core._calls: the calls whose cost in cffi would show.
 *
 * A call belongs here only if it saves a microsecond or more on a single key generation, signature
 * or verification, as benchmarks/bindings.py measures it; or, like sign_many, a copy under the GIL.
 * core/_calls.pyi has the signatures. The callers check lengths; a config or a pool is passed as
 * a pair of its address and its owner. */
#include <Python.h>

#include "host/host.h"

#define FUNCTION(name)                                                                             \
    static PyObject *name(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)

static const char key_name[] = "dl_key";

typedef struct {
    const uint8_t *data;
    size_t bytes;
} view;

/* None is NULL. Anything else but bytes sets an exception. */
static view view_of(PyObject *object)
{
    char *data = NULL;
    Py_ssize_t bytes = 0;
    if (object != Py_None)
        PyBytes_AsStringAndSize(object, &data, &bytes);
    return (view){(const uint8_t *)data, (size_t)bytes};
}

/* None is NULL. Anything else but a pair sets an exception. */
static void *pointer_in(PyObject *pair)
{
    PyObject *address = pair == Py_None ? NULL : PyTuple_GetItem(pair, 0);
    return address ? PyLong_AsVoidPtr(address) : NULL;
}

static int takes(Py_ssize_t expected, Py_ssize_t count)
{
    if (count != expected)
        PyErr_Format(PyExc_TypeError, "expected %zd arguments, got %zd", expected, count);
    return count == expected;
}

static uint8_t *contents(PyObject *new_bytes)
{
    return (uint8_t *)PyBytes_AsString(new_bytes);
}

FUNCTION(keygen)
{
    if (!takes(2, count))
        return NULL;
    const dl_config *config = pointer_in(args[0]);
    const view seed = view_of(args[1]);
    if (PyErr_Occurred())
        return NULL;
    PyObject *public_key = PyBytes_FromStringAndSize(NULL, config->params.public_key_bytes);
    PyObject *private_key = PyBytes_FromStringAndSize(NULL, config->params.private_key_bytes);
    PyObject *result = NULL;
    if (public_key && private_key) {
        uint8_t *public_bytes = contents(public_key), *private_bytes = contents(private_key);
        PyThreadState *thread = PyEval_SaveThread();
        const dl_status status = dl_host_keygen(config, public_bytes, private_bytes, seed.data);
        PyEval_RestoreThread(thread);
        result = status ? PyLong_FromLong(status) : PyTuple_Pack(2, public_key, private_key);
    }
    Py_XDECREF(public_key);
    Py_XDECREF(private_key);
    return result;
}

static void free_key(PyObject *capsule)
{
    dl_key_free(PyCapsule_GetPointer(capsule, key_name));
    Py_XDECREF((PyObject *)PyCapsule_GetContext(capsule));
}

static const dl_config *config_of(PyObject *capsule)
{
    PyObject *pair = PyCapsule_GetContext(capsule);
    return pair ? pointer_in(pair) : NULL;
}

/* The capsule holds the config's owner. The key is freed if that fails. */
static PyObject *capsule_for(dl_key *key, PyObject *config)
{
    PyObject *capsule = key ? PyCapsule_New(key, key_name, free_key) : PyErr_NoMemory();
    if (capsule)
        PyCapsule_SetContext(capsule, Py_NewRef(config));
    else
        dl_key_free(key);
    return capsule;
}

FUNCTION(new_key)
{
    if (!takes(3, count))
        return NULL;
    const dl_config *config = pointer_in(args[0]);
    const view encoding = view_of(args[1]);
    if (PyErr_Occurred())
        return NULL;
    if (args[2] != Py_True) /* only a copy */
        return capsule_for(dl_public_key_new(config, encoding.data), args[0]);
    PyThreadState *thread = PyEval_SaveThread();
    dl_key *key = dl_private_key_new(config, encoding.data);
    PyEval_RestoreThread(thread);
    return capsule_for(key, args[0]);
}

static PyObject *address(PyObject *Py_UNUSED(module), PyObject *capsule)
{
    void *key = PyCapsule_GetPointer(capsule, key_name);
    return key ? PyLong_FromVoidPtr(key) : NULL;
}

/* A request whose signature goes straight into a new bytes object, which is returned. */
static PyObject *new_request(dl_request *request, const dl_config *config, view prefix,
                             PyObject *message, const uint8_t *rnd)
{
    const view data = view_of(message);
    if (PyErr_Occurred())
        return NULL;
    PyObject *signature = PyBytes_FromStringAndSize(NULL, config->params.signature_bytes);
    *request = (dl_request){
        .message = {prefix.data, prefix.bytes, data.data, data.bytes, .is_mu = !prefix.data},
        .rnd = rnd,
        .signature = signature ? contents(signature) : NULL};
    return signature;
}

static PyObject *result_or_status(PyObject *result, dl_status status)
{
    if (status == DL_OK)
        return result;
    Py_DECREF(result);
    return PyLong_FromLong(status);
}

FUNCTION(sign)
{
    if (!takes(5, count))
        return NULL;
    const dl_key *key = PyCapsule_GetPointer(args[0], key_name);
    const dl_sign_options options = {.pool = pointer_in(args[4])};
    dl_request request;
    PyObject *signature =
        new_request(&request, config_of(args[0]), view_of(args[1]), args[2], view_of(args[3]).data);
    if (!signature)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const dl_status status = dl_key_sign_requests(key, &request, 1, &options);
    PyEval_RestoreThread(thread);
    return result_or_status(signature, status);
}

FUNCTION(new_key_and_sign)
{
    if (!takes(5, count))
        return NULL;
    const dl_config *config = pointer_in(args[0]);
    const view encoding = view_of(args[1]);
    dl_request request;
    PyObject *signature =
        new_request(&request, config, view_of(args[2]), args[3], view_of(args[4]).data);
    if (!signature)
        return NULL;
    dl_key *key;
    PyThreadState *thread = PyEval_SaveThread();
    const dl_status status = dl_key_new_and_sign(&key, config, encoding.data, &request);
    PyEval_RestoreThread(thread);
    PyObject *result = result_or_status(signature, status), *capsule = capsule_for(key, args[0]);
    PyObject *both = result && capsule ? PyTuple_Pack(2, capsule, result) : NULL;
    Py_XDECREF(result);
    Py_XDECREF(capsule);
    return both;
}

FUNCTION(sign_many)
{
    if (!takes(4, count))
        return NULL;
    const dl_key *key = PyCapsule_GetPointer(args[0], key_name);
    const view prefix = view_of(args[1]), rnd = view_of(args[3]);
    const Py_ssize_t total = PyTuple_Size(args[2]);
    if (PyErr_Occurred())
        return NULL;
    const dl_config *config = config_of(args[0]);
    dl_request *requests = PyMem_Calloc((size_t)total, sizeof *requests);
    PyObject *result = requests ? PyList_New(total) : PyErr_NoMemory();
    for (Py_ssize_t n = 0; result && n < total; n++) {
        PyObject *signature =
            new_request(&requests[n], config, prefix, PyTuple_GetItem(args[2], n),
                        rnd.data ? rnd.data + (size_t)n * config->params.rnd_bytes : NULL);
        if (signature)
            PyList_SetItem(result, n, signature);
        else
            Py_CLEAR(result);
    }
    if (result) {
        PyThreadState *thread = PyEval_SaveThread();
        const dl_status status = dl_key_sign_requests(key, requests, (size_t)total, NULL);
        PyEval_RestoreThread(thread);
        result = result_or_status(result, status);
    }
    PyMem_Free(requests);
    return result;
}

FUNCTION(verify)
{
    if (!takes(4, count))
        return NULL;
    const dl_key *key = PyCapsule_GetPointer(args[0], key_name);
    const view signature = view_of(args[1]), prefix = view_of(args[2]), data = view_of(args[3]);
    if (PyErr_Occurred())
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const dl_status status =
        dl_key_verify(key, signature.data, prefix.data, prefix.bytes, data.data, data.bytes);
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}

#define ENTRY(name) {#name, (PyCFunction)(void (*)(void))name, METH_FASTCALL, NULL}

static PyMethodDef functions[] = {
    ENTRY(keygen),
    ENTRY(new_key),
    ENTRY(sign),
    ENTRY(sign_many),
    ENTRY(new_key_and_sign),
    ENTRY(verify),
    {"address", address, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "dilithium_lab.core._calls",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__calls(void)
{
    return PyModuleDef_Init(&definition);
}

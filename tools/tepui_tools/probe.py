"""Prints "GL_RENDERER | GL_VERSION" of the stack that this process runs on. The argument is es or gl."""

import ctypes
import sys
from ctypes import CFUNCTYPE, c_char_p, c_int, c_void_p

EGL_PLATFORM_SURFACELESS_MESA = 0x31DD
EGL_APIS = {"es": 0x30A0, "gl": 0x30A2}
EGL_CONTEXT_MAJOR_VERSION, EGL_NONE = 0x3098, 0x3038
GL_RENDERER, GL_VERSION = 0x1F01, 0x1F02


def main() -> None:
    egl = ctypes.CDLL("libEGL.so.1")
    for function in (egl.eglGetPlatformDisplay, egl.eglCreateContext, egl.eglGetProcAddress):
        function.restype = c_void_p
    display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, None, None))
    if not egl.eglInitialize(display, None, None):
        sys.exit("EGL has no display; `bin/tepui info` says why")
    egl.eglBindAPI(EGL_APIS[sys.argv[1]])
    attributes = (c_int * 3)(EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE)
    context = c_void_p(egl.eglCreateContext(display, None, None, attributes))
    if not context or not egl.eglMakeCurrent(display, None, None, context):
        sys.exit(f"EGL makes no context: error {egl.eglGetError():#x}")
    get_string = CFUNCTYPE(c_char_p, c_int)(egl.eglGetProcAddress(b"glGetString"))
    print(" | ".join(get_string(name).decode() for name in (GL_RENDERER, GL_VERSION)))
    egl.eglMakeCurrent(display, None, None, None)
    egl.eglTerminate(display)


if __name__ == "__main__":
    main()

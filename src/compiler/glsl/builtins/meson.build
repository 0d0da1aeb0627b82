glsl_sources += files('builtins.cpp', 'math.cpp', 'matrix.cpp', 'memory.cpp', 'texture.cpp')

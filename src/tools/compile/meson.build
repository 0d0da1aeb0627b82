compile_deps = [dep_amd_compiler, dep_midgard, dep_glsl, dep_spirv, dependency('SPIRV-Tools'), dependency('nlohmann_json')]
dep_tool_compile = declare_dependency(
  link_with: static_library(
    'tool_compile',
    files('compile.cpp', 'input.cpp', 'program.cpp', 'stats.cpp', 'targets.cpp'),
    dependencies: compile_deps,
  ),
  dependencies: compile_deps,
)

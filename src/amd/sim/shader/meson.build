# The loops over lanes need fused multiply-adds and shifts by lane to become vector code.
amd_shader_args = ['-fopenmp-simd', '-fno-trapping-math']
if host_machine.cpu_family() == 'x86_64'
  amd_shader_args += '-march=x86-64-v3'
endif

amd_sim_libraries += static_library(
  'amd_shader',
  files(
    'control.cpp',
    'core.cpp',
    'counters.cpp',
    'cross_lane.cpp',
    'dispatch.cpp',
    'float_kernels.cpp',
    'graphics.cpp',
    'integer_kernels.cpp',
    'lds.cpp',
    'memory.cpp',
    'quads.cpp',
    'rules.cpp',
    'scalar.cpp',
    'scheduler.cpp',
    'shader.cpp',
    'vector.cpp',
    'vector_plan.cpp',
    'wide_kernels.cpp',
  ),
  cpp_args: amd_shader_args,
  dependencies: [dep_sim, dep_amd_hw],
  override_options: sim_options,
)

zink_files = files(
  'batch.cpp',
  'bindings.cpp',
  'buffer.cpp',
  'buffer_transfer.cpp',
  'context.cpp',
  'discovery.cpp',
  'draw.cpp',
  'dynamic_state.cpp',
  'features.cpp',
  'gpu.cpp',
  'instance.cpp',
  'layout.cpp',
  'memory.cpp',
  'pipeline.cpp',
  'program.cpp',
  'program_code.cpp',
  'query.cpp',
  'queue.cpp',
  'recorder.cpp',
  'render_pass.cpp',
  'screen.cpp',
  'stream_output.cpp',
  'swapchain.cpp',
  'texture.cpp',
  'texture_transfer.cpp',
  'vertex_input.cpp',
)
zink_deps = [dep_aux, dep_spirv, dependency('vulkan'), dependency('xcb').partial_dependency(includes: true)]

dep_zink = declare_dependency(
  link_with: static_library('zink', zink_files, dependencies: zink_deps),
  dependencies: zink_deps,
)

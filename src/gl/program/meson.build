gl_sources += files(
  'active_queries.cpp',
  'assembly.cpp',
  'derive.cpp',
  'executable.cpp',
  'interface_queries.cpp',
  'jobs.cpp',
  'objects.cpp',
  'pipeline_api.cpp',
  'program_api.cpp',
  'resources.cpp',
  'shader_api.cpp',
  'uniforms.cpp',
)

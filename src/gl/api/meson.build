gl_api = custom_target(
  'gl_api',
  input: ['generate.py', '/usr/share/khronos-api/gl.xml', 'features.txt'],
  output: ['entry_points.hpp', 'thunks.inc', 'features.inc'],
  depend_files: ['calls.py', 'registry.py'],
  command: [python, '-B', '@INPUT@', '@OUTDIR@'],
)
gl_sources += [gl_api]

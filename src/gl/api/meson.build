gl_xml = '/usr/share/khronos-api/gl.xml'
gl_api = custom_target(
  'gl_api',
  input: ['generate.py', gl_xml, 'features.txt'],
  output: ['entry_points.hpp', 'thunks.inc', 'features.inc'],
  depend_files: ['calls.py', 'registry.py'],
  command: [python, '-B', '@INPUT@', '@OUTDIR@'],
)
gl_sources += [gl_api]

mali_descriptors = custom_target(
  input: 'descriptors.txt',
  output: ['descriptors.hpp', 'descriptors.cpp'],
  command: [python, files('generate_descriptors.py'), '@INPUT@', '@OUTPUT@'],
)

mali_hw_files = [mali_descriptors, files('bundle.cpp', 'disassemble.cpp', 'layout.cpp', 'opcodes.cpp')]

dep_mali_hw = declare_dependency(
  sources: mali_descriptors[0],
  link_with: static_library('mali_hw', mali_hw_files, dependencies: dep_util),
  include_directories: include_directories('../../../include'),
  dependencies: dep_util,
)

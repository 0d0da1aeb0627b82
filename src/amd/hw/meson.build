amd_layouts = custom_target(
  input: ['registers.txt', 'packets.txt', 'values.txt'],
  output: ['layouts.hpp', 'names.cpp'],
  command: [python, files('generate_layouts.py'), '@INPUT@', '@OUTPUT@'],
)

amd_hw_files = [amd_layouts, files('describe.cpp', 'disassemble.cpp', 'encoding.cpp', 'instruction.cpp', 'opcodes.cpp')]

dep_amd_hw = declare_dependency(
  sources: amd_layouts[0],
  link_with: static_library('amd_hw', amd_hw_files, dependencies: dep_util),
  dependencies: dep_util,
)

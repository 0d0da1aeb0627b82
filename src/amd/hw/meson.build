amd_hw_files = files('disassemble.cpp', 'encoding.cpp', 'instruction.cpp', 'opcodes.cpp')

dep_amd_hw = declare_dependency(
  link_with: static_library('amd_hw', amd_hw_files, dependencies: dep_util),
  dependencies: dep_util,
)

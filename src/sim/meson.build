# A model is slow enough when optimised, so it always is.
sim_options = ['optimization=2']
if get_option('b_sanitize') != 'none'
  sim_options = []
endif

sim_files = files('fault.cpp', 'stats.cpp', 'watchdog.cpp')

dep_sim = declare_dependency(
  link_with: static_library('sim', sim_files, dependencies: dep_util, override_options: sim_options),
  dependencies: dep_util,
)

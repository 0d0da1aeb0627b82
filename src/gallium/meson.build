dep_pipe = declare_dependency(dependencies: [dep_util, dep_format])

subdir('auxiliary')
subdir('native')
subdir('drivers')

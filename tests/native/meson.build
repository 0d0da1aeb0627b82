# What each driver on DRM must pass, on the model of its GPU. The second GPU runs the tests of EGL.
native_gpus = {'radeon': ['vangogh', 'navi21'], 'panfrost': ['mali-t860', 'mali-t760']}
native_test = executable(
  'native_test',
  files('batches_test.cpp', 'failures_test.cpp', 'gbm_test.cpp', 'sharing_test.cpp', 'textures_test.cpp'),
  files('../gl/fixture.cpp'),
  export_dynamic: true,
  include_directories: [inc_src, inc_tests],
  dependencies: [
    dep_gtest,
    dependency('egl'),
    dependency('gbm'),
    dependency('glesv2'),
    dependency('libdrm').partial_dependency(compile_args: true),
  ],
  override_options: test_options,
)
frames = executable(
  'frames',
  'frames.cpp',
  dependencies: [dependency('egl'), dependency('glesv2')],
  override_options: test_options,
)
native_depends = [tepui_libraries, tepui_command, sim_command]
# Jobs are held back for a while, so that a missing wait shows.
strict_sim = ['--delay=0.02', '--kill-on-fault', '--']

foreach driver, gpus : native_gpus
  if driver not in gallium_drivers
    continue
  endif
  env = tools_env
  env.set('TEPUI_DRIVER', driver)
  foreach name, run : {
    driver: [gpus[0], native_test, '-Injected.*'],
    driver + '-gl': [gpus[0], gl_test, '*'],
    driver + '-egl': [gpus[1], egl_test, 'Egl.*:EglThreads.*'],
  }
    test(
      name,
      sim_command,
      args: ['--gpu=' + run[0], strict_sim, run[1], '--gtest_filter=' + run[2]],
      env: env,
      depends: native_depends,
      protocol: 'gtest',
    )
  endforeach
  test(
    driver + '-failures',
    system_python,
    args: [files('test_failures.py'), gpus[1], native_test],
    env: env,
    depends: native_depends,
  )
  test(
    driver + '-piglit',
    files('../../bin/conformance'),
    args: ['piglit-es', '--driver=' + driver, '--sim=' + gpus[0], '--server=x11', '--sample=4'],
    env: tools_env,
    depends: native_depends,
    suite: 'programs',
    is_parallel: false,
    timeout: 200,
  )
  test(
    driver + '-windows',
    sim_command,
    args: ['--gpu=' + gpus[0], '--kill-on-fault', '--', system_python.full_path(), files('test_windows.py'), driver, egl_test],
    env: env,
    depends: native_depends,
    suite: 'programs',
    timeout: 100,
  )
endforeach

# RADV on the model is a Vulkan driver with dma-bufs. It imports no wider pitch than its own.
if 'zink' in gallium_drivers
  env = tools_env
  env.set('TEPUI_DRIVER', 'zink')
  env.set('VK_ICD_FILENAMES', '/usr/share/vulkan/icd.d/radeon_icd.@0@.json'.format(host_machine.cpu()))
  env.set('RADV_DEBUG', 'nongg,nodcc,nohiz,nofmask,nofastclears,nocompute')
  test(
    'zink-sharing',
    sim_command,
    args: ['--gpu=vangogh', strict_sim, native_test, '--gtest_filter=Gbm.*:Sharing.*:-*AnExportedTexture*:*WiderPitch*'],
    env: env,
    depends: native_depends,
    protocol: 'gtest',
    suite: 'programs',
  )
endif

foreach name, args : {
  'loading': files('test_loading.py'),
  'glmark2': [files('test_clients.py'), 'Glmark2'],
  'weston': [files('test_clients.py'), 'Weston'],
  'toolkits': [files('test_clients.py'), 'Toolkits'],
  'installing': files('test_installing.py'),
  'frames-zink': [files('test_frames.py'), 'zink', 'none', 'glxgears', 'kitty', 'gtk4-gears'],
  'frames-radeon': [files('test_frames.py'), 'radeon', 'vangogh', 'glxgears', 'kitty'],
  'frames-panfrost': [files('test_frames.py'), 'panfrost', 'mali-t860', 'glxgears', 'kitty'],
}
  test(
    name,
    system_python,
    args: args,
    env: tools_env,
    depends: native_depends,
    suite: 'programs',
    timeout: 200,
  )
endforeach

foreach name, args : {
  'loading': files('test_loading.py'),
  'glmark2': [files('test_clients.py'), 'Glmark2'],
  'weston': [files('test_clients.py'), 'Weston'],
}
  test(
    name,
    system_python,
    args: args,
    env: tools_env,
    depends: [tepui_libraries, tepui_command],
    suite: 'programs',
    timeout: 200,
  )
endforeach

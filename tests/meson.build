foreach file : run_command(list_files, 'unit-tests', check: true).stdout().split()
  name = file.split('/')[-1].split('.')[0]
  test(name, executable('test_' + name, meson.project_source_root() / file,
    dependencies: internal, build_by_default: false), protocol: 'tap', timeout: 300)
endforeach

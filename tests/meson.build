foreach file : run_command(list_files, 'unit-tests', check: true).stdout().split()
  name = file.split('/')[-1].split('.')[0]
  test(name, executable('test_' + name, meson.project_source_root() / file,
    dependencies: internal, build_by_default: false), protocol: 'tap', timeout: 300)
endforeach

test('fuzz-findings',
  executable('replay', 'fuzz/replay.c', 'fuzz/targets.c', dependencies: internal,
    build_by_default: false),
  args: meson.current_source_dir() / 'fuzz/found', protocol: 'tap', timeout: 300)
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer', 'fuzz/targets.c', dependencies: internal, link_args: '-fsanitize=fuzzer')
endif

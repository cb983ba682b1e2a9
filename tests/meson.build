foreach name : ['base', 'bisection', 'call_codec', 'engine_usage', 'event_matching', 'step_fit',
                'thinning', 'tokenizer', 'work_queue']
  test(name, executable('test_' + name, 'unit' / name + '.c', dependencies: internal,
    build_by_default: false), protocol: 'tap', timeout: 300)
endforeach

# harness/replays.py builds this itself; here it gets the warnings and the linter.
static_library('slow_gl', 'harness/slow_gl.c', build_by_default: false)

test('fuzz-findings',
  executable('replay', 'fuzz/replay.c', 'fuzz/targets.c', dependencies: internal,
    build_by_default: false),
  args: meson.current_source_dir() / 'fuzz/found', protocol: 'tap', timeout: 300)
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  executable('fuzzer', 'fuzz/targets.c', dependencies: internal, link_args: '-fsanitize=fuzzer')
endif

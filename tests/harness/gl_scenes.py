"""Small OpenGL programs to trace, in which every draw's shaders are known: gl_scenes.py NAME."""
import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_void_p

VERTEX_SHADER, FRAGMENT_SHADER, COMPUTE_SHADER = 0x8B31, 0x8B30, 0x91B9
VERTEX_BIT, FRAGMENT_BIT, TRIANGLES, COLOR_BIT = 1, 2, 4, 0x4000
GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, GLX_RGBA_TYPE = 0x8010, 4, 5, 0x8014
GLX_PBUFFER_HEIGHT, GLX_PBUFFER_WIDTH = 0x8040, 0x8041

FRAMES_IN_SCENE = 20
VERTEX = """#version 130
out vec2 place;

void main()
{
\tplace = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
\tgl_Position = vec4(place, 0.0, 1.0);
}
"""


def fragment(title, colour):
    return (f"#version 130\n// {title}\nin vec2 place;\n\n"
            f"void main()\n{{\n\tgl_FragColor = {colour};\n}}\n")


SKY = fragment("The sky", "vec4(0.2, 0.5, 0.8 + place.y / 5.0, 1.0)")
WATER = fragment("The water", "vec4(0.0, 0.3, sin(40.0 * length(place)), 1.0)")
SAND = fragment("The sand", "vec4(0.9, 0.8, fract(place.x * place.y * 91.0), 1.0)")
AWKWARD = fragment('a "quoted" \\n, (bracket <b>\n// 7 glLinkProgram(program = 9)\n', "vec4(1.0)")
COMPUTE = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}\n"


class Gl:
    def __init__(self):
        self.library = ctypes.CDLL("libGL.so.1")
        x11 = ctypes.CDLL("libX11.so.6")
        for function in [x11.XOpenDisplay, self.glXCreatePbuffer, self.glXCreateNewContext]:
            function.restype = c_void_p
        self.glXChooseFBConfig.restype = POINTER(c_void_p)
        self.display = c_void_p(x11.XOpenDisplay(None))
        wishes = (c_int * 5)(GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, GLX_DOUBLEBUFFER, 1, 0)
        self.config = c_void_p(
            self.glXChooseFBConfig(self.display, 0, wishes, ctypes.byref(c_int()))[0])
        size = (c_int * 5)(GLX_PBUFFER_WIDTH, 64, GLX_PBUFFER_HEIGHT, 64, 0)
        self.surface = c_void_p(self.glXCreatePbuffer(self.display, self.config, size))

    def __getattr__(self, name):
        return getattr(self.library, name)

    def context(self, sharing=None):
        context = c_void_p(
            self.glXCreateNewContext(self.display, self.config, GLX_RGBA_TYPE, sharing, 1))
        self.enter(context)
        return context

    def enter(self, context):
        self.glXMakeContextCurrent(self.display, self.surface, self.surface, context)

    def compile(self, shader, *strings):
        self.glShaderSource(shader, len(strings),
                            (c_char_p * len(strings))(*map(str.encode, strings)), None)
        self.glCompileShader(shader)
        return shader

    def program(self, *fragment_strings):
        program = self.glCreateProgram()
        self.glAttachShader(program, self.compile(self.glCreateShader(VERTEX_SHADER), VERTEX))
        self.fragment = self.compile(self.glCreateShader(FRAGMENT_SHADER), *fragment_strings)
        self.glAttachShader(program, self.fragment)
        self.glLinkProgram(program)
        self.glUseProgram(program)
        return program

    def separable(self, kind, source):
        return self.glCreateShaderProgramv(kind, 1, (c_char_p * 1)(source.encode()))

    def frame(self, draws=1):
        self.glClear(COLOR_BIT)
        for _ in range(draws):
            self.glViewport(0, 0, 64, 64)
            self.glDrawArrays(TRIANGLES, 0, 3)
        self.glXSwapBuffers(self.display, self.surface)


def beach(gl):
    """Each scene has a context of its own, so each one's program is number 1."""
    for source in [SKY, WATER, SAND]:
        gl.context()
        gl.program(source)
        for _ in range(FRAMES_IN_SCENE):
            gl.frame(draws=2)


# The fragment shader of each frame of tangle().
TANGLE = [SKY, WATER, SKY, WATER, SKY, SAND, AWKWARD, SAND, SKY]


def tangle(gl):
    one = gl.context()
    program, shader = gl.program(SKY[:20], SKY[20:]), gl.fragment
    other = gl.context()
    gl.program(WATER)
    for context in [one, other, one, other]:
        gl.enter(context)
        gl.frame()

    gl.context(sharing=one)
    gl.glUseProgram(program)
    gl.compile(shader, SAND)
    gl.frame()
    gl.glLinkProgram(program)
    gl.frame()

    pipeline = c_int()
    gl.glUseProgram(0)
    gl.glGenProgramPipelines(1, ctypes.byref(pipeline))
    gl.glBindProgramPipeline(pipeline)
    gl.glUseProgramStages(pipeline, VERTEX_BIT, gl.separable(VERTEX_SHADER, VERTEX))
    for source in [AWKWARD, SAND]:
        gl.glUseProgramStages(pipeline, FRAGMENT_BIT, gl.separable(FRAGMENT_SHADER, source))
        gl.frame()
    gl.glUseProgram(gl.separable(COMPUTE_SHADER, COMPUTE))
    gl.glDispatchCompute(2, 3, 1)
    gl.program(SKY)
    gl.frame()


if __name__ == "__main__":
    {"beach": beach, "tangle": tangle}[sys.argv[1]](Gl())

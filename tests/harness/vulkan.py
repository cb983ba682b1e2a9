"""Vulkan programs recorded on lavapipe, with the real RenderDoc and gfxreconstruct."""
import hashlib
import json
import os
import subprocess
from pathlib import Path

from . import ROOT

[MANIFEST] = Path("/usr/share/vulkan/icd.d").glob("lvp_icd.*.json")
# Without threads its times are steadier on a busy machine.
LAVAPIPE = {"VK_ICD_FILENAMES": str(MANIFEST), "LP_NUM_THREADS": "0"}
# Only the water has a texture, so this speeds up that shader alone. The cache ignores it.
WITHOUT_TEXTURES = {"LP_PERF": "no_tex", "MESA_SHADER_CACHE_DISABLE": "true"}

RENDERDOC_LAYER = Path("/usr/share/vulkan/implicit_layer.d/renderdoc_capture.json")
CUBE_FRAMES = 12


def fragment(steps, step):
    return f"""
        layout(binding = 0) uniform sampler2D waves;
        layout(location = 0) out vec4 colour;
        void main() {{
            colour = gl_FragCoord / 64;
            for (int i = 0; i < {steps}; i++)
                colour = {step};
        }}"""


SHADERS = {
    "cover.vert": """void main() {
        gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }""",
    "wind.comp": "layout(local_size_x = 1) in; void main() {}",
    "sky.frag": fragment(8, "sin(colour)"),
    "sand.frag": fragment(8, "cos(colour)"),
    "water.frag": fragment(48, "colour + texture(waves, colour.xy + i)"),
}

# What vulkan_scene.c does: a kind, markers and a shader.
SCENE = [("vkCmdDispatch", None, "wind.comp")] + [
    ("vkCmdDraw", f"beach/{marker}", shader)
    for marker, shader in [("depth", None), ("sky", "sky.frag"), ('water, "deep"', "water.frag"),
                           ("sand", "sand.frag")] for _ in range(2)]


def run(folder, *words, **variables):
    subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL,
                   env={**os.environ, **LAVAPIPE, "HOME": str(folder), **variables})


class Scene:
    """`path` is the capture, and `hashes` are those of the shaders as they were compiled."""

    def __init__(self, folder):
        self.hashes = {}
        for name, source in SHADERS.items():
            (folder / name).write_text(f"#version 450\n{source}\n")
            run(folder, "glslangValidator", "-V", name, "-o", f"{name}.spv")
            digest = hashlib.sha256((folder / f"{name}.spv").read_bytes()).hexdigest()
            self.hashes[name] = f"0x{digest[:16]}"
        run(folder, "cc", "-o", "scene", ROOT / "tests/harness/vulkan_scene.c", "-lvulkan")
        library = json.loads(RENDERDOC_LAYER.read_text())["layer"]["library_path"]
        run(folder, "./scene", ENABLE_VULKAN_RENDERDOC_CAPTURE="1",
            LD_LIBRARY_PATH=os.path.dirname(library))
        self.path = (folder / "scene_capture.rdc").rename(folder / "scene.rdc")


def record_cube(folder, display):
    run(folder, "vkcube", "--c", str(CUBE_FRAMES), "--width", "100", "--height", "100",
        VK_INSTANCE_LAYERS="VK_LAYER_LUNARG_gfxreconstruct", GFXRECON_CAPTURE_FILE="cube.gfxr",
        GFXRECON_CAPTURE_FILE_TIMESTAMP="false", **display.variables)
    return folder / "cube.gfxr"


SLOW_PRESENT = """
#include <dlfcn.h>
#include <unistd.h>
#include <xcb/xcb.h>

xcb_void_cookie_t xcb_put_image(xcb_connection_t *c, uint8_t format, xcb_drawable_t drawable,
    xcb_gcontext_t gc, uint16_t width, uint16_t height, int16_t x, int16_t y, uint8_t pad,
    uint8_t depth, uint32_t size, const uint8_t *data)
{
    typeof(xcb_put_image) *real = dlsym(RTLD_NEXT, "xcb_put_image");

    usleep(100000);
    return real(c, format, drawable, gc, width, height, x, y, pad, depth, size, data);
}
"""


def slow_present(folder):
    """The variables with which lavapipe takes a tenth of a second to show a frame."""
    (folder / "slow.c").write_text(SLOW_PRESENT)
    run(folder, "cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", "slow.so", "slow.c",
        "-Wl,--no-as-needed", "-lxcb")
    return {"LD_PRELOAD": str(folder / "slow.so")}

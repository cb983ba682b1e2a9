"""Writes files as Mesa's INTEL_MEASURE and u_trace do."""

INTEL_HEADER = ("draw_start,draw_end,frame,batch,batch_size,renderpass,event_index,event_count,"
                "type,count,vs,tcs,tes,gs,fs,cs,ms,ts,idle_us,time_us\n")
TICKS_PER_SECOND = 19_200_000
FORMS = ("json", "text", "csv")

ITEMS_PER_FRAME = 1000
SHADERS = [f"{0x9e3779b1 * n % 2**32:#x}" for n in range(1, 201)]


def ticks_to_ns(ticks):
    return ticks * 10**9 // TICKS_PER_SECOND


def intel_row(start, end, kind="draw", frame=0, batch=1, render_pass=7, events=1, vs="0x0",
              fs="0x0", cs="0x0", idle=0, busy=None):
    """All times are in ticks. A row of several batches is busy for less than its length."""
    busy = end - start if busy is None else busy
    return (f"{start},{end},{frame},{batch},4096,{render_pass},0,{events},{kind},36,"
            f"{vs},0x0,0x0,0x0,{fs},{cs},0x0,0x0,"
            f"{ticks_to_ns(idle) / 1000:.3f},{ticks_to_ns(busy) / 1000:.3f}\n")


def write_intel_measure(path, count):
    """Frames of clears, dispatches and mostly draws, whose times vary."""
    with open(path, "w") as out:
        out.write(INTEL_HEADER)
        now = 10**9
        for n in range(count):
            frame, place = divmod(n, ITEMS_PER_FRAME)
            idle = 20_000 if place == 0 else 11 + n % 5
            start = now + idle
            now = start + 60 + place * 37 % 400 + n * 7919 % 23
            shader = SHADERS[place % len(SHADERS)]
            kind, vs, fs, cs = (("hiz clear", "0x0", "0x0", "0x0") if place % 50 == 0 else
                                ("compute", "0x0", "0x0", shader) if place % 50 == 49 else
                                ("draw indexed", SHADERS[place % 40], shader, "0x0"))
            out.write(intel_row(start, now, kind, frame, n // 250 + 1, n // 50, 1,
                                vs, fs, cs, idle))


class Arguments:
    """An event's arguments in each form, which are worked out once."""

    def __init__(self, **values):
        self.text = "".join(f"{key}={value}, " for key, value in values.items())
        self.json = ", ".join(f'"{key}": "{value}"' for key, value in values.items())


NO_ARGUMENTS = Arguments()


def event(ns, name, **arguments):
    return ns, name, Arguments(**arguments)


class Context:
    """What one context prints. Only with a number does it write as Mesa's main branch does."""

    def __init__(self, form, number=None, frame=0):
        self.form, self.number, self.frame, self.batches = form, number, frame, 0

    def start(self):
        return {"json": "[\n", "text": "", "csv": "frame,batch,time_ns,event,\n"}[self.form]

    def batch(self, events):
        text = getattr(self, self.form)(events)
        self.batches += 1
        return text

    def end_frame(self):
        named = "" if self.number is None else f" (ctx {self.number})"
        text = {"json": "]\n}\n", "text": f"END OF FRAME {self.frame}{named}\n", "csv": ""}
        self.frame, self.batches = self.frame + 1, 0
        return text[self.form]

    def end(self):
        closing = {"json": "\n]", "text": "", "csv": "\n"}[self.form]
        return (self.end_frame() if self.batches else "") + closing

    def json(self, events):
        named = "" if self.number is None else f'"ctx": {self.number},\n'
        opening = ",\n" * bool(self.frame) + f'{{\n"frame": {self.frame},\n{named}"batches": [\n'
        listed = ",\n".join(
            f'{{\n"event": "{name}",\n"time_ns": "{ns:016}",\n"params": {{{arguments.json}}}\n}}\n'
            for ns, name, arguments in events)
        return ((",\n" if self.batches else opening) + f'{{\n"events": [\n{listed}],\n'
                f'"duration_ns": {(events[-1][0] - events[0][0]) % 2**64}\n}}\n')

    def text(self, events):
        indent, colon = ("", ": ") if self.number is None else ("   ", " ")
        lines = "".join(
            f"{ns:016} {ns - before[0]:+9}: {indent}{name}"
            f"{colon + arguments.text if arguments.text else ''}\n"
            for before, (ns, name, arguments) in zip(events[:1] + events, events))
        return ("+----- NS -----+ +-- Δ --+  +----- MSG -----\n"
                f"{lines}ELAPSED: {(events[-1][0] - events[0][0]) % 2**64} ns\n")

    def csv(self, events):
        named = "" if self.number is None else f"ctx={self.number}"
        return "".join(f"{self.frame},{self.batches},{ns},{name},{arguments.text}{named}\n"
                       for ns, name, arguments in events)


def write_u_trace(path, count, form):
    """Frames of ANV's command buffers, each with a pass of draws. The form is one of FORMS."""
    per_batch = 50
    draws = [Arguments(count=36, vs_hash=SHADERS[n % 40], fs_hash=shader)
             for n, shader in enumerate(SHADERS)]
    outer = [("render_pass", Arguments(width=1920, height=1080, att_count=2, msaa=1)),
             ("cmd_buffer", NO_ARGUMENTS)]
    context, now = Context(form), 10**12
    with open(path, "w", encoding="utf-8") as out:
        out.write(context.start())
        for first in range(0, count, per_batch):
            size = min(per_batch, count - first)
            events = []
            for n in range(first, first + size - 2):
                events.append((now + 1000, "intel_begin_draw_indexed", NO_ARGUMENTS))
                now += 1000 + ticks_to_ns(60 + n % ITEMS_PER_FRAME * 37 % 400 + n * 7919 % 23)
                events.append((now, "intel_end_draw_indexed", draws[n % len(draws)]))
            for kind, arguments in outer[:size]:
                now += 200
                events.insert(0, ((events[0][0] if events else now) - 200, "intel_begin_" + kind,
                                  NO_ARGUMENTS))
                events.append((now, "intel_end_" + kind, arguments))
            out.write(context.batch(events))
            if (first + size) % ITEMS_PER_FRAME == 0:
                out.write(context.end_frame())
                now += 10**6
        out.write(context.end())

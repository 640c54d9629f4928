"""<shnn-demo> in Jupyter. It trains in the browser, and sends the model back."""

from pathlib import Path

import anywidget
import traitlets

_HERE = Path(__file__).parent


class Demo(anywidget.AnyWidget):
    """Keywords are the element's attributes, such as ``system`` and ``h``. ``source`` is a model file to show."""

    _esm = _HERE / "widget.js"
    wasm = traitlets.Bytes((_HERE / "shnn.wasm.packed").read_bytes()).tag(sync=True)
    settings = traitlets.Dict().tag(sync=True)
    source = traitlets.Bytes().tag(sync=True)
    #: The safetensors file of the model on show. It is empty until training has ended.
    model_file = traitlets.CBytes().tag(sync=True)
    #: The fields of ``shnn train --json``, or None for a model that was opened.
    report = traitlets.Dict(None, allow_none=True).tag(sync=True)

    def __init__(self, source: bytes = b"", **settings: str | float | bool) -> None:
        text = {True: "on", False: "off"}
        attributes = {
            name.replace("_", "-"): text[value] if isinstance(value, bool) else value
            for name, value in settings.items()
        }
        super().__init__(source=source, settings=attributes)

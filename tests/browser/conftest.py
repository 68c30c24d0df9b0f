from drawing.outside import chromium, program  # noqa: F401

from .input_file import stem as stem
from .joining import join as join
from .joining import overwrite as overwrite
from .reading import read_context as read_context
from .reading import read_frame as read_frame
from .writing import write_context as write_context
from .writing import written_suffixes as written_suffixes

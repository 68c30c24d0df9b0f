from .frames import read_frame as read_frame
from .joining import join as join
from .joining import overwrite as overwrite
from .reading import read_context as read_context
from .source import stem as stem
from .writing import write_context as write_context

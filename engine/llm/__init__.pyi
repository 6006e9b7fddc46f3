from .client import Client as Client
from .endpoint import Endpoint as Endpoint, EndpointError as EndpointError
from .replies import BadReply as BadReply

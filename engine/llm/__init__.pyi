from .client import Client
from .endpoint import Endpoint, EndpointError
from .replies import BadReply

__all__ = ["BadReply", "Client", "Endpoint", "EndpointError"]

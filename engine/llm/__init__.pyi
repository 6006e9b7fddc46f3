from .client import Client as Client
from .endpoint import BadReply as BadReply, Endpoint as Endpoint, EndpointError as EndpointError

"""The pieces of protobuf's encoding that .caffemodel files and traces are written with."""


def varint(*numbers):
    encoded = bytearray()
    for number in numbers:
        while number >= 0x80:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
    return bytes(encoded)


def field(number, payload):
    """A length-delimited field."""
    return varint(number << 3 | 2, len(payload)) + payload

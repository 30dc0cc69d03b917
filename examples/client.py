"""Compiles a fragment shader with no library but protobuf, and writes out its machine code.

    protoc -I /usr/share/nv50cc/proto --python_out=. envelope.proto body.proto
    PYTHONPATH=. python3 client.py /run/nv50cc/socket <lighting.frag >lighting.bin
"""

import socket
import struct
import sys

import body_pb2  # type: ignore
import envelope_pb2  # type: ignore

HEADER = struct.Struct("<2sHI")  # "N5", the envelope's size, the body's size


def exchange(path: str, body: bytes) -> bytes:
    envelope = envelope_pb2.RequestEnvelope(version=1, id=1).SerializeToString()
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.connect(path)
        connection.sendall(HEADER.pack(b"N5", len(envelope), len(body)) + envelope + body)

        _, envelope_size, body_size = HEADER.unpack(stream.read(HEADER.size))
        answer = envelope_pb2.ReplyEnvelope.FromString(stream.read(envelope_size))
        if answer.outcome != answer.DONE:
            sys.exit(answer.message)
        return stream.read(body_size)


def main() -> None:
    request = body_pb2.Request()
    request.shaders.add(stage=body_pb2.FRAGMENT, source=sys.stdin.buffer.read())
    reply = body_pb2.Reply.FromString(exchange(sys.argv[1], request.SerializeToString()))
    if not reply.compiled:
        sys.exit("".join([*reply.shaders.log, reply.log]))
    for stage in reply.stages:
        sys.stdout.buffer.write(struct.pack(f"<{len(stage.code)}I", *stage.code))


if __name__ == "__main__":
    main()

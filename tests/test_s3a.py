"""Hadoop's real S3A connector, with the AWS SDK's default credentials, which a JVM shares."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs
from support.cluster import SPARK_4, job, run_job
from support.java import resolve, version_in_spark
from support.s3 import running_s3

pytestmark = [pytest.mark.matrix, pytest.mark.skipif(not SPARK_4, reason="needs AWS SDK 2")]

SDK_PARTS = ("s3", "sts", "kms", "s3-transfer-manager", "apache-client", "netty-nio-client")
SDK_VERSION = "2.59.7"


class TokenService(BaseHTTPRequestHandler):
    """Stands in for AWS STS, and gives credentials that last for two seconds."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2))
        fields = {"AccessKeyId": "test", "SecretAccessKey": "test", "SessionToken": ""}
        body = "".join(f"<{k}>{v}</{k}>" for k, v in {**fields, "Expiration": expiry}.items())
        for tag in ("Credentials", "AssumeRoleWithWebIdentityResult", "Response"):
            body = f"<{tag}>{body}</{tag}>"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def connector_jars():
    hadoop = f"org.apache.hadoop:hadoop-aws:{version_in_spark('hadoop-client-api')}"
    folders = [resolve(f"software.amazon.awssdk:{part}:{SDK_VERSION}") for part in SDK_PARTS]
    # The connector's own dependency is the whole SDK, of over 600 MB.
    folders.append(resolve(hadoop, with_dependencies=False))
    stream = "software.amazon.s3.analyticsaccelerator:analyticsaccelerator-s3:1.3.1"
    folders.append(resolve(stream, with_dependencies=False))
    return ":".join(f"{folder}/*" for folder in folders)


def test_the_job_keeps_its_credentials_after_a_profile_is_written(tmp_path):
    (tmp_path / "identity").write_text("test")
    with (
        running_s3(tmp_path) as endpoint,
        ThreadingHTTPServer(("127.0.0.1", 0), TokenService) as tokens,
    ):
        threading.Thread(target=tokens.serve_forever, daemon=True).start()
        s3fs.S3FileSystem(endpoint_url=endpoint, key="test", secret="test").mkdir("data")
        env = {
            "AWS_WEB_IDENTITY_TOKEN_FILE": str(tmp_path / "identity"),
            "AWS_ROLE_ARN": "arn:aws:iam::000000000000:role/test",
            "AWS_ENDPOINT_URL_STS": f"http://127.0.0.1:{tokens.server_port}",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "SPARK_DIST_CLASSPATH": connector_jars(),
        }
        provider = "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
        s3a = {"endpoint": endpoint, "path.style.access": "true", "retry.limit": 0}
        s3a |= {"aws.credentials.provider": provider, "endpoint.region": "us-east-1"}
        conf = {f"spark.hadoop.fs.s3a.{key}": value for key, value in s3a.items()}
        conf["spark.sparkflame.output"] = "s3a://data/profiles"
        run = run_job(
            tmp_path / "job", job("s3_after_stop.py"), master="local[1]", conf=conf, env=env
        )
        tokens.shutdown()
    assert run.results == {"0": 2, "1": 2}
    assert sum(line.startswith("profile written to s3a://") for line in run.log) == 2

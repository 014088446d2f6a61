package io.sparkflame.ui;

import java.io.IOException;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;

/** The routes, in the servlet API of Spark 3.5. */
final class JavaxServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Routes routes;

  private JavaxServlet(Routes routes) {
    this.routes = routes;
  }

  /** Typed as an object, so that a caller links where this API is absent. */
  static Object of(Routes routes) {
    return new JavaxServlet(routes);
  }

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    routes.get(
        request.getPathInfo(),
        request.getQueryString(),
        (status, type) -> {
          response.setStatus(status);
          response.setContentType(type);
          return response.getOutputStream();
        });
  }
}

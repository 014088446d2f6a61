package io.sparkflame.ui;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** The routes, in the servlet API of Spark 4. */
final class JakartaServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private final transient Routes routes;

  private JakartaServlet(Routes routes) {
    this.routes = routes;
  }

  /** Typed as an object, so that a caller links where this API is absent. */
  static Object of(Routes routes) {
    return new JakartaServlet(routes);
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
